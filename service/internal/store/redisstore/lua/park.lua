-- Replaces a session with a stub, unless it has changed since it was uploaded.
--
-- KEYS: state, log, receipts, blocks.
-- ARGV: the stub; the head, sealed revision and time of waking that were read ('' for
-- none); how many entries, receipts and blocks were uploaded; then the uploaded fields' names.
local state = KEYS[1]
local stored = redis.call('HMGET', state, STUB, HEAD, SEALED, WOKEN)
if stored[1] then return stored[1] == ARGV[1] and COMMITTED or CONFLICT end
for i = 2, 4 do
  if (stored[i] or '') ~= ARGV[i] then return CONFLICT end
end
-- Compare the counts, since a scan that a failover interrupts can miss items.
if redis.call('XLEN', KEYS[2]) ~= tonumber(ARGV[5]) or redis.call('HLEN', KEYS[3]) ~= tonumber(ARGV[6])
  or (stored[3] and redis.call('XLEN', KEYS[4]) or 0) ~= tonumber(ARGV[7]) then
  return CONFLICT
end

-- Try HDEL and HSET first, so that an ACL which forbids one fails before anything is deleted.
redis.call('HDEL', state, 'queue')
redis.call('HSET', state, STUB, ARGV[1])
for i = 8, #ARGV do redis.call('HDEL', state, ARGV[i]) end

-- A hash keeps its memory when it shrinks, so it is deleted and created again.
local kept = redis.call('HGETALL', state)
redis.call('UNLINK', unpack(KEYS))
for i = 1, #kept, UNPACK_MAX do
  redis.call('HSET', state, unpack(kept, i, math.min(i + UNPACK_MAX - 1, #kept)))
end
return COMMITTED
