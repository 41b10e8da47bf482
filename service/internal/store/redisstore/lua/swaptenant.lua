-- Replaces a tenant's record if it is the expected one, and records the new version.
--
-- KEYS: records, writes. ARGV: tenant, old record or '', new record, version, versions to keep.
local now = redis.call('HGET', KEYS[1], ARGV[1]) or ''
if now == ARGV[3] then return COMMITTED end
if now ~= ARGV[2] then return CONFLICT end
-- Revoking a key must work in a full Redis. That never refuses an HDEL, and lets a script
-- finish once it has written.
if #ARGV[3] < #now then redis.call('HDEL', KEYS[1], '') end
-- Scripts do not roll back, and a new version with no change does less harm than the reverse.
redis.call('LPUSH', KEYS[2], ARGV[4])
redis.call('LTRIM', KEYS[2], 0, ARGV[5] - 1)
redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
return COMMITTED
