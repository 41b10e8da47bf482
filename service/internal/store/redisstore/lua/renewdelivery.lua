-- Extends a delivery lease.
--
-- KEYS: lease. ARGV: the holder, the term in milliseconds.
if string.match(redis.call('GET', KEYS[1]) or '', '^%S*') ~= ARGV[1] then return CONFLICT end
redis.call('PEXPIRE', KEYS[1], ARGV[2])
return COMMITTED
