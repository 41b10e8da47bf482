-- Returns a session's birth mark, '' if it is too damaged to have one, or nil if
-- there is no session.
--
-- KEYS: state, log, receipts.
if redis.call('EXISTS', unpack(KEYS)) == 0 then return false end
local birth = redis.pcall('HGET', KEYS[1], BIRTH)
return type(birth) == 'string' and birth or ''
