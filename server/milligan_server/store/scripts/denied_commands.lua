#!lua flags=no-writes
-- ARGV: commands, each as words with spaces between. Returns those that this user may not run.
local denied = {}
for _, command in ipairs(ARGV) do
  local words = {}
  for word in string.gmatch(command, '%S+') do
    table.insert(words, word)
  end
  if not redis.acl_check_cmd(unpack(words)) then
    table.insert(denied, words[1])
  end
end
return denied
