-- Turns a staged log into a session.
--
-- KEYS: state, log, receipts, staged log, staged receipts.
-- ARGV: the generation, the log's length, 1 if it has receipts, then the state's names and values.
if redis.call('EXISTS', KEYS[1], KEYS[2], KEYS[3]) > 0 then
  return redis.pcall('HGET', KEYS[1], GENERATION) == ARGV[1] and COMMITTED or CONFLICT
end
if redis.call('XLEN', KEYS[4]) ~= tonumber(ARGV[2]) or redis.call('EXISTS', KEYS[5]) ~= tonumber(ARGV[3]) then
  return redis.error_reply('ERR the staged log has expired or been lost')
end

redis.call('HSET', KEYS[1], GENERATION, ARGV[1])
for i = 4, #ARGV, 2 do redis.call('HSET', KEYS[1], ARGV[i], ARGV[i + 1]) end
for i = 2, 3 do
  if redis.call('EXISTS', KEYS[i + 2]) == 1 then
    redis.call('RENAME', KEYS[i + 2], KEYS[i])
    redis.call('PERSIST', KEYS[i])
  end
end
redis.pcall('SPUBLISH', KEYS[1], '')
return COMMITTED
