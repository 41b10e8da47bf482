-- Reads the log at a revision. It returns {ENTRIES, token, data, token, data...}, or
-- {BLOCK, its last revision, its data} if that revision is sealed, or {PARKED}.
--
-- KEYS: state, log, and perhaps blocks, without which it returns a bare {BLOCK}.
-- ARGV: the first revision, the most entries, the size to stop at.
local from, stored = tonumber(ARGV[1]), redis.call('HMGET', KEYS[1], STUB, SEALED)
if stored[1] then return {PARKED} end

local function lacks(revision) return redis.error_reply('DAMAGED its log lacks revision ' .. revision) end

if from <= (tonumber(stored[2]) or 0) then
  if not KEYS[3] then return {BLOCK} end
  local block = redis.call('XRANGE', KEYS[3], ARGV[1], '+', 'COUNT', '1')[1]
  return block and {BLOCK, string.match(block[1], '%d+'), block[2][2]} or lacks(from)
end

-- Read one entry at a time, since its size is not known beforehand.
local reply, size = {ENTRIES}, 0
for revision = from, from + ARGV[2] - 1 do
  local id = string.format('%d-0', revision)
  local entry = redis.call('XRANGE', KEYS[2], id, '+', 'COUNT', '1')[1]
  if not entry then break end
  local token, data = entry[2][2], entry[2][4]
  if entry[1] ~= id or not data or #token ~= 8 then return lacks(revision) end
  reply[#reply + 1] = token
  reply[#reply + 1] = data
  size = size + #data
  if size >= tonumber(ARGV[3]) then break end
end
return reply
