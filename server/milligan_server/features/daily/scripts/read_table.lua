#!lua flags=no-writes
-- One page of a table and one player's own row, in time that grows with the page, not the table.
local ranking, names, races = unpack(KEYS)
local offset, limit, me = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3]

local function row(player, key)
  local place = 1 + redis.call('ZCOUNT', ranking, '-inf', '(' .. key)
  local name = redis.call('HGET', names, player)
  return {player, name, redis.call('HGET', races, player) or '', place, tonumber(key)}
end

local rows = {}
if limit > 0 then
  local page = redis.call('ZRANGE', ranking, offset, offset + limit - 1, 'WITHSCORES')
  for index = 1, #page, 2 do
    table.insert(rows, row(page[index], page[index + 1]))
  end
end
local own_key = redis.call('ZSCORE', ranking, me)
return {redis.call('ZCARD', ranking), rows, own_key and row(me, own_key) or {}}
