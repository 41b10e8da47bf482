-- Takes, renews or releases a lease, and returns 1 if the caller then holds it.
--
-- KEYS: the lease. ARGV: the caller, the term in milliseconds (0 to release it).
if (redis.call('GET', KEYS[1]) or ARGV[1]) ~= ARGV[1] then return 0 end
if ARGV[2] == '0' then
  redis.call('UNLINK', KEYS[1])
  return 0
end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
return 1
