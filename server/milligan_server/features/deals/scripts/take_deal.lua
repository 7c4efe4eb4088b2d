#!lua
-- KEYS: shelves of deals, in order of preference.
for _, shelf in ipairs(KEYS) do
  local deal = redis.call('LPOP', shelf)
  if deal then
    return deal
  end
end
