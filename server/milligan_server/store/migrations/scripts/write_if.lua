#!lua flags=allow-oom
-- ARGV: what the first command must answer, then commands, each after its number of words.
local at = 2
local function run_next()
  local first, last = at + 1, at + ARGV[at]
  at = last + 1
  return redis.call(unpack(ARGV, first, last))
end

if tostring(run_next() or '') == ARGV[1] then
  while ARGV[at] do
    run_next()
  end
end
