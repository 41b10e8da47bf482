-- Adds tombstones. It is a script so that a full Redis accepts them.
--
-- KEYS: deletions. ARGV: their names.
for _, name in ipairs(ARGV) do redis.call('ZADD', KEYS[1], 0, name) end
return COMMITTED
