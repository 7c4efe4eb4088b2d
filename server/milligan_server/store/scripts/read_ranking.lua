#!lua flags=no-writes
-- One page of a table and one player's own row, in time that grows with the page, not the table.
-- ARGV: the offset, the limit, that player, and then the players to leave out.
local ranking, details = unpack(KEYS)
local first, limit, me = tonumber(ARGV[1]), tonumber(ARGV[2]), ARGV[3]

local hidden, hidden_keys, hidden_ranks = {}, {}, {}
for index = 4, #ARGV do
  hidden[ARGV[index]] = true
  local key = redis.call('ZSCORE', ranking, ARGV[index])
  if key then
    table.insert(hidden_keys, tonumber(key))
    table.insert(hidden_ranks, redis.call('ZRANK', ranking, ARGV[index]))
  end
end
table.sort(hidden_ranks)
for _, rank in ipairs(hidden_ranks) do
  first = first + (rank <= first and 1 or 0)
end

local function row(player, key)
  local place = 1 + redis.call('ZCOUNT', ranking, '-inf', '(' .. key)
  for _, other in ipairs(hidden_keys) do
    place = place - (other < tonumber(key) and 1 or 0)
  end
  return {player, place, tonumber(key), redis.call('HGET', details, player) or ''}
end

local rows = {}
local page = redis.call('ZRANGE', ranking, first, first + limit + #hidden_keys, 'WITHSCORES')
for index = 1, #page, 2 do
  if #rows < limit and not hidden[page[index]] then
    table.insert(rows, row(page[index], page[index + 1]))
  end
end
local own_key = not hidden[me] and redis.call('ZSCORE', ranking, me)
return {redis.call('ZCARD', ranking) - #hidden_keys, rows, {own_key and row(me, own_key) or nil}}
