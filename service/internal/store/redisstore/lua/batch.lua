-- Applies several writes, each by commit.lua, which is the function commit here.
--
-- KEYS: each write's three keys.
-- ARGV: for each write, the number of its arguments, and then those.
--
-- It returns each write's outcome, or FAILED for an error. The caller runs that write again
-- by itself, to get the error.
local outcomes, at = {}, 1
for i = 1, #KEYS / 3 do
  local last = at + ARGV[at]
  local ok, outcome = pcall(commit, {KEYS[3 * i - 2], KEYS[3 * i - 1], KEYS[3 * i]}, {unpack(ARGV, at + 1, last)})
  outcomes[i] = ok and type(outcome) == 'number' and outcome or FAILED
  at = last + 1
end
return outcomes
