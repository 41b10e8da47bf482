-- Appends entries to a staged log, and extends its expiry.
--
-- KEYS: staged log, staged receipts.
-- ARGV: seconds to live, the log's length so far, 1 if there are receipts so far, then each
-- entry's token, request id and data.
local revision, length = tonumber(ARGV[2]), redis.call('XLEN', KEYS[1])
if length == revision + (#ARGV - 3) / 3 then return COMMITTED end -- sent twice
-- A volatile eviction policy can drop either key without the other.
if length ~= revision or redis.call('EXISTS', KEYS[2]) ~= tonumber(ARGV[3]) then
  return redis.error_reply('ERR the staged log has expired or been lost')
end

for i = 4, #ARGV, 3 do
  revision = revision + 1
  local id = string.format('%d', revision)
  redis.call('XADD', KEYS[1], id, 't', ARGV[i], 'd', ARGV[i + 2])
  if ARGV[i + 1] ~= '' then redis.call('HSET', KEYS[2], ARGV[i + 1], id) end
end
redis.call('EXPIRE', KEYS[1], ARGV[1])
redis.call('EXPIRE', KEYS[2], ARGV[1])
return COMMITTED
