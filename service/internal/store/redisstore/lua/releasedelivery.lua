-- Stores a webhook's cursor and ends the delivery lease, if the caller still holds it.
--
-- KEYS: state, lease. ARGV: the holder, a note, its life in milliseconds, the cursor ('' to
-- leave it), its webhook, and then the webhooks whose cursors are deleted.
if string.match(redis.call('GET', KEYS[2]) or '', '^%S*') ~= ARGV[1] then return COMMITTED end

-- Setting a field after a deletion would create a session with no head.
local stored = redis.pcall('HMGET', KEYS[1], HEAD, CURSORS)
if ARGV[4] ~= '' and stored[1] then
  local cursors, replaced = {ARGV[5] .. '=' .. ARGV[4]}, {}
  for i = 5, #ARGV do replaced[ARGV[i]] = true end
  for pair, webhook in string.gmatch(stored[2] or '', '(([^ =]+)=%S*)') do
    if not replaced[webhook] then cursors[#cursors + 1] = pair end
  end
  redis.call('HSET', KEYS[1], CURSORS, table.concat(cursors, ' '))
end

if ARGV[2] == '' then
  redis.call('UNLINK', KEYS[2])
else
  redis.call('SET', KEYS[2], ' ' .. ARGV[2], 'PX', ARGV[3])
end
return COMMITTED
