-- Adds rows to one staged key of a session that is waking, and extends its expiry.
--
-- KEYS: the key. ARGV: seconds to live, its length so far, the command that gives
-- that, the command that adds a row, how many arguments a row has, then the rows.
local before, width = tonumber(ARGV[2]), tonumber(ARGV[5])
local length = redis.call(ARGV[3], KEYS[1])
if length == before + (#ARGV - 5) / width then return COMMITTED end -- sent twice
if length ~= before then return redis.error_reply('ERR what was staged has expired or been lost') end

for i = 6, #ARGV, width do
  redis.call(ARGV[4], KEYS[1], unpack(ARGV, i, i + width - 1))
  if i == 6 then redis.call('EXPIRE', KEYS[1], ARGV[1]) end
end
return COMMITTED
