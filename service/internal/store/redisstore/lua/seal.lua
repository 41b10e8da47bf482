-- Replaces the oldest entries with a block, if they are still the ones that it holds.
--
-- KEYS: state, log, blocks.
-- ARGV: the revision before its first, its last revision, that entry's token, its data.
local state, log, blocks = KEYS[1], KEYS[2], KEYS[3]
local stored = redis.call('HMGET', state, HEAD, SEALED)
if not stored[1] or (stored[2] or '0') ~= ARGV[1] then return CONFLICT end
local tail = redis.call('XRANGE', log, ARGV[2], '+', 'COUNT', '2')
if #tail < 2 or tail[1][2][2] ~= ARGV[3] then return CONFLICT end

if not stored[2] then
  -- Stored data can hold the blocks of an earlier session with this id, which must not be read.
  redis.call('UNLINK', blocks)
  redis.call('XADD', blocks, ARGV[2], 'b', ARGV[4])
elseif not redis.call('XADD', blocks, 'NOMKSTREAM', ARGV[2], 'b', ARGV[4]) then
  return redis.error_reply('DAMAGED its sealed entries are gone')
end
redis.call('HSET', state, SEALED, ARGV[2])
redis.call('XTRIM', log, 'MINID', tail[2][1])
return COMMITTED
