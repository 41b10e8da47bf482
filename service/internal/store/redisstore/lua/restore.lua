-- Writes part of a session that is being restored. Running it twice changes nothing more.
--
-- KEYS: state, log, receipts, blocks.
-- ARGV: the number of blocks, entries and receipts; then each block's last revision and data,
-- each entry's revision, token and data, and each receipt's request id and revision; then
-- names and values for the state hash.
local at = 4
local function append(stream, count, width, add)
  local applied = count > 0 and #redis.call('XRANGE', stream, ARGV[at], ARGV[at]) > 0
  for _ = 1, count do
    if not applied then add() end
    at = at + width
  end
end
append(KEYS[4], tonumber(ARGV[1]), 2, function() redis.call('XADD', KEYS[4], ARGV[at], 'b', ARGV[at + 1]) end)
append(KEYS[2], tonumber(ARGV[2]), 3, function() redis.call('XADD', KEYS[2], ARGV[at], 't', ARGV[at + 1], 'd', ARGV[at + 2]) end)

local state = at + 2 * ARGV[3]
for i = at, #ARGV, 2 do redis.call('HSET', i < state and KEYS[3] or KEYS[1], ARGV[i], ARGV[i + 1]) end
return COMMITTED
