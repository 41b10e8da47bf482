-- Returns a session's generation, '' if it is too damaged to have one, or nil if there is
-- no session.
--
-- KEYS: state, log, receipts.
if redis.call('EXISTS', unpack(KEYS)) == 0 then return false end
local generation = redis.pcall('HGET', KEYS[1], GENERATION)
return type(generation) == 'string' and generation or ''
