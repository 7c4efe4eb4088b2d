#!lua flags=no-writes
-- KEYS: hashes of listed rooms. ARGV: the most to take from each. Returns their listings.
local listings = {}
for _, listed in ipairs(KEYS) do
  local found = redis.call('HRANDFIELD', listed, ARGV[1], 'WITHVALUES')
  for index = 2, #found, 2 do
    table.insert(listings, found[index])
  end
end
return listings
