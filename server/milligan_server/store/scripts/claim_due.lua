#!lua
-- Take rooms that are due, and put them off for a while: if the taker dies, they come up again.
-- KEYS: due sets. ARGV: now, until when, the most to take from each set.
local codes = {}
for _, due in ipairs(KEYS) do
  for _, code in ipairs(redis.call('ZRANGE', due, '-inf', ARGV[1], 'BYSCORE', 'LIMIT', 0, ARGV[3])) do
    redis.call('ZADD', due, ARGV[2], code)
    table.insert(codes, code)
  end
end
return codes
