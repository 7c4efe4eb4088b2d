#!lua flags=no-writes
-- One page of the table and one player's place, in time that grows with the page, not the table.
local ranking, rows = unpack(KEYS)
local offset, limit, me = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3]

local function place(rank)
  return 1 + redis.call('ZCOUNT', ranking, '-inf', '(' .. rank)
end

local entries = {}
if limit > 0 then
  local page = redis.call('ZRANGE', ranking, offset, offset + limit - 1, 'WITHSCORES')
  for index = 1, #page, 2 do
    table.insert(entries, {page[index], place(page[index + 1]), redis.call('HGET', rows, page[index])})
  end
end
local own_rank = redis.call('ZSCORE', ranking, me)
return {redis.call('ZCARD', ranking), entries, own_rank and place(own_rank)}
