#!lua
-- Store a batch of moves that the engine has accepted. Each is stored whole or not at all.
-- KEYS: the pulse; then for each move its room and its turns, and then its room's due set if it wins.
-- ARGV: the moves in msgpack, the calling process, the clock's skew in ms.
-- Returns, in msgpack, each run's new head; false where the move does not fit what is stored; or
-- the error where its room's keys are damaged.
local NO_GATE = {'', 0, 0, {}, {}, 0, 0}

local caller = ARGV[2]
local wall_time = math.floor(stamp / 1000) + ARGV[3]
local outages_ms = outages(KEYS[1])

local gates, stored_in, news, heads = {}, {}, {}, {}

local function gate_of(room)
  if not gates[room] then
    local packed = redis.call('HGET', room, 'gate')
    gates[room] = packed and cmsgpack.unpack(packed) or NO_GATE
  end
  return unpack(gates[room])
end

local function tell_others(room, processes, item)
  for _, process in ipairs(processes) do
    if process ~= caller then
      local topic = string.match(room, '^.-}') .. ':news:' .. process
      news[topic] = news[topic] or {}
      table.insert(news[topic], item)
    end
  end
end

local function append(move, room, turns, due)
  local code, race, player, visit, seq, old_chain, chain, request, played, foundation, rows_left,
    first_score, goal = unpack(move)
  local current_race, starts_at, ends_at, visits, processes, allowed_for, most_lost = gate_of(room)
  -- The room may not have been stored since an outage, but the time is given back all the same.
  local lost = math.max(outages_ms - allowed_for, 0)
  local now = wall_time - lost
  if lost > most_lost then
    return false
  end
  if race ~= current_race or visits[player] ~= visit or now >= ends_at then
    return false
  end

  local field = 'head:' .. player
  local packed = redis.call('HGET', room, field)
  local last_seq, last_chain, _, score, score_ms, _, moved_ms, undo_seq =
    unpack(packed and cmsgpack.unpack(packed) or {0, 0, 0, first_score, 0, 0, 0, 0})
  if seq ~= last_seq + 1 or old_chain ~= last_chain or score >= goal then
    return false
  end

  local ms = math.max(now - starts_at, moved_ms)
  if foundation > score then
    score, score_ms = foundation, ms
  end
  if played == 'u' or played == 'z' then
    undo_seq = seq
  end
  local head = {seq, chain, foundation, score, score_ms, rows_left, ms, undo_seq, stamp}
  redis.call('RPUSH', turns, cmsgpack.pack({ms, request, played, foundation, rows_left}))
  redis.call('HSET', room, field, cmsgpack.pack(head))
  stored_in[room] = (stored_in[room] or 0) + 1
  if due then
    redis.call('HINCRBY', room, 'wins', 1)
    redis.call('ZADD', due, 0, code)
  end
  tell_others(room, processes, {code, race, player, head})
  return head
end

local FOUNDATION, GOAL = 10, 13
local key = 2
for index, move in ipairs(cmsgpack.unpack(ARGV[1])) do
  local due = move[FOUNDATION] >= move[GOAL] and KEYS[key + 2]
  local ran, outcome = pcall(append, move, KEYS[key], KEYS[key + 1], due)
  heads[index] = not ran and tostring(type(outcome) == 'table' and outcome.err or outcome) or outcome
  key = key + (due and 3 or 2)
end
for room, count in pairs(stored_in) do
  redis.call('HINCRBY', room, 'moves', count)
end
for topic, items in pairs(news) do
  redis.call('SPUBLISH', topic, cmsgpack.pack(items))
end
return cmsgpack.pack(heads)
