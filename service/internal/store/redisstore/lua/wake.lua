-- Swaps a stub for the session that has been staged, if it still names the same upload.
--
-- KEYS: state, log, receipts, blocks, then the staged log, receipts and blocks.
-- ARGV: the stub, the time, the length of each staged key, then fields' names and values.
if redis.call('HGET', KEYS[1], STUB) ~= ARGV[1] then return CONFLICT end
for i, measure in ipairs({'XLEN', 'HLEN', 'XLEN'}) do
  if redis.call(measure, KEYS[4 + i]) ~= tonumber(ARGV[2 + i]) then
    return redis.error_reply('ERR what was staged has expired or been lost')
  end
end

for i = 1, 3 do
  if ARGV[2 + i] ~= '0' then
    redis.call('PERSIST', KEYS[4 + i])
    redis.call('RENAME', KEYS[4 + i], KEYS[1 + i])
  end
end
-- Writes made while it was parked have left ids that are newer than the restored ones.
local ids = redis.call('HGET', KEYS[1], 'marks')
for i = 6, #ARGV, 2 do
  local value = ARGV[i + 1]
  if ids and ARGV[i] == 'marks' then value = string.sub(ids .. value, 1, WRITE_IDS_SIZE) end
  redis.call('HSET', KEYS[1], ARGV[i], value)
end
redis.call('HSET', KEYS[1], WOKEN, ARGV[2])
redis.call('HDEL', KEYS[1], STUB)
return COMMITTED
