-- Applies all of one write, or none of it.
--
-- KEYS: state, log, receipts.
-- ARGV: the expected head ('' to create), the writer, the write's token, the entry's
-- revision ('' for none), its request id, its data, 1 if it is urgent, 1 if it applies to
-- a parked session, how many fields to remove, their names, and then names and values to
-- set, the new head among them.
--
-- Scripts do not roll back, so whatever can fail comes no later than the first write.
-- A full Redis checks memory only at a script's first write, and then lets it finish.
-- With a "#!lua" line it would refuse the whole script, even for a repeat.
local state, log, receipts = KEYS[1], KEYS[2], KEYS[3]
local expect, writer, token, revision, request = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5]

local stored = redis.call('HMGET', state, HEAD, 'queue', STUB, SEALED)
local head, queue = stored[1] or '', stored[2]
if head == '' and redis.call('EXISTS', state, log, receipts) > 0 then
  return redis.error_reply(NO_HEAD)
end
if stored[3] and ARGV[8] ~= '1' then return PARKED end

-- A write that is sent again after a lost reply finds the head changed, by itself. Look for
-- its token. If the entry at its revision has been sealed, the caller must look in the block.
local CONFLICT, REPEAT = CONFLICT, REPEAT
if head ~= expect then
  if revision ~= '' and tonumber(revision) <= (tonumber(stored[4]) or 0) then
    CONFLICT, REPEAT = CONFLICT + UNLESS_SEALED, REPEAT + UNLESS_SEALED
  elseif revision ~= '' then
    local entry = redis.call('XRANGE', log, revision, revision)[1]
    if entry and entry[2][2] == token then return COMMITTED end
  elseif string.find(redis.call('HGET', state, 'marks') or '', token, 1, true) then
    return COMMITTED
  end
end
if request ~= '' and redis.call('HEXISTS', receipts, request) == 1 then return REPEAT end
if head ~= expect and (head == '' or expect == '') then return CONFLICT end

-- The winner of a race has the current state cached, and would win the next one too.
-- So losers join a FIFO queue, and only the first in line may write during its turn.
-- The field is the time at which that turn ends, a colon, and the writers in order.
local time = (queue or head ~= expect) and redis.pcall('TIME')
if time and time.err then -- If the ACL forbids TIME, there is no queue.
  if head ~= expect then return CONFLICT end
  queue = false
elseif time then
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  local ends, line = string.match(queue or '', '^(%d+):(.*)$')
  ends, line = tonumber(ends) or 0, line or ''
  while now >= ends and line ~= '' and string.sub(line, 1, #writer) ~= writer do
    ends, line = ends + TURN_MS, string.sub(line, #writer + 1)
  end
  local function queued(turnEnds, writers) return string.format('%d:%s', turnEnds, writers) end

  if line == '' then line = writer end
  if string.sub(line, 1, #writer) ~= writer then
    if not string.find(line, writer, 1, true) then line = line .. writer end
    -- A new master's clock may be behind, which must not lengthen the turn.
    local joined = queued(math.min(ends, now + TURN_MS), line)
    if joined ~= queue then redis.call('HSET', state, 'queue', joined) end
    return WAIT
  elseif head ~= expect then
    redis.pcall('HSET', state, 'queue', queued(now + TURN_MS, line))
    return CONFLICT
  end

  -- The next writer must reload the session, so this one keeps its turn for a short burst.
  if line == writer then
    queue = false
  elseif now < ends then
    queue = queued(math.min(ends, now + BURST_MS), line)
  else
    queue = queued(now + TURN_MS, string.sub(line, #writer + 1))
  end
end

-- If Redis is full, an urgent write starts with an HDEL, which is never refused, so the rest
-- is accepted. Two entries in a row may not do so, which limits the excess to one entry.
if ARGV[7] == '1' and head ~= '' and type(redis.pcall('HSET', state, HEAD, head)) == 'table' then
  if revision == '' then
    redis.call('HDEL', state, '')
  elseif tonumber(redis.call('HGET', state, 'overdrawn')) ~= revision - 1 then
    redis.call('HDEL', state, '')
    redis.call('HSET', state, 'overdrawn', revision)
  end
end

if revision == '' then
  local ids = token .. (redis.call('HGET', state, 'marks') or '')
  redis.call('HSET', state, 'marks', string.sub(ids, 1, WRITE_IDS_SIZE))
elseif revision == '1' then
  redis.call('XADD', log, revision, 't', token, 'd', ARGV[6])
elseif not redis.call('XADD', log, 'NOMKSTREAM', revision, 't', token, 'd', ARGV[6]) then
  return redis.error_reply('DAMAGED its log is gone')
end
if request ~= '' then redis.call('HSET', receipts, request, revision) end

local firstPut = 10 + ARGV[9]
for i = firstPut, #ARGV, UNPACK_MAX do
  redis.call('HSET', state, unpack(ARGV, i, math.min(i + UNPACK_MAX - 1, #ARGV)))
end
for i = 10, firstPut - 1 do redis.call('HDEL', state, ARGV[i]) end
if queue then
  redis.call('HSET', state, 'queue', queue)
elseif stored[2] then
  redis.call('HDEL', state, 'queue')
end

-- The commit succeeds even if the ACL forbids publishing, since watchers also poll.
redis.pcall('SPUBLISH', state, writer)
return COMMITTED
