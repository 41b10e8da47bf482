-- Erases a session, unless it is another generation: the script may be sent twice, and the
-- session created again in between. A full Redis runs it.
--
-- KEYS: state, log, receipts, blocks. ARGV: what generation.lua returned, the expected head ('' for any).
local generation = redis.pcall('HGET', KEYS[1], GENERATION)
if type(generation) ~= 'string' or generation == ARGV[1] then
  local expect, head = ARGV[2] or '', redis.pcall('HGET', KEYS[1], HEAD)
  if expect ~= '' and head and head ~= expect then return CONFLICT end
  redis.call('UNLINK', unpack(KEYS))
  redis.pcall('SPUBLISH', KEYS[1], '')
end
return COMMITTED
