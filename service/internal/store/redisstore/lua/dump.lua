-- Reads, at one instant, a session's state hash, how many receipts it has, and the id and
-- token of its newest log entry ('' for none). It returns nil if there is no session.
--
-- KEYS: state, log, receipts.
if redis.call('HEXISTS', KEYS[1], HEAD) == 0 then
  return redis.call('EXISTS', unpack(KEYS)) > 0 and redis.error_reply(NO_HEAD)
end
local newest = redis.call('XREVRANGE', KEYS[2], '+', '-', 'COUNT', '1')[1]
local reply = redis.call('HGETALL', KEYS[1])
reply[#reply + 1] = tostring(redis.call('HLEN', KEYS[3]))
reply[#reply + 1] = newest and string.match(newest[1], '%d+') or ''
reply[#reply + 1] = newest and newest[2][2] or ''
return reply
