#!lua flags=no-writes
-- KEYS: shelves of deals.
local counts = {}
for index, shelf in ipairs(KEYS) do
  counts[index] = redis.call('LLEN', shelf)
end
return counts
