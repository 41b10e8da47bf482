-- Takes a delivery lease, and returns the session's head and cursors and the last holder's note.
-- It returns nil while another holds the lease.
--
-- KEYS: state, lease. ARGV: the holder, the term in milliseconds.
local holder, note = string.match(redis.call('GET', KEYS[2]) or ' ', '^(%S*) (.*)$')
if holder ~= '' and holder ~= ARGV[1] then return false end
redis.call('SET', KEYS[2], ARGV[1] .. ' ' .. note, 'PX', ARGV[2])
local stored = redis.pcall('HMGET', KEYS[1], HEAD, CURSORS)
return {stored[1] or '', stored[2] or '', note}
