-- Replace a room's document if nobody else has since it was loaded, and with it store everything
-- that the change causes. The document is opaque here.
-- Returns what load_room would, or nothing if the room has changed.
-- With no `#!lua` line, a full Redis refuses a script only if its first write could add data.
local room, due, pulse, pointer, log, receipt, listed, jobs = unpack(KEYS, 1, 8)
local commit, doc, gate, listing = cmsgpack.unpack(ARGV[1]), ARGV[2], ARGV[3], ARGV[4]
-- Each job's key follows in KEYS, and its payload in ARGV.
local first_key_of_old_race, first_event = 9 + #commit.jobs, 5 + #commit.jobs

-- A win counts as a change, since it can decide the race.
local old_rev, wins, events = unpack(redis.call('HMGET', room, 'rev', 'wins', 'events'))
if (old_rev or '') ~= commit.old_rev or tonumber(wins or 0) ~= commit.old_wins then
  return false
end

-- So a full Redis takes no new race, while one that it holds can still end and expire.
if old_rev and #KEYS < first_key_of_old_race then
  redis.call('ZREM', due, commit.code)
end
redis.call('SET', pointer, commit.code)

if #KEYS >= first_key_of_old_race then
  redis.call('DEL', room, unpack(KEYS, first_key_of_old_race))
end

events = tonumber(events or 0)
for index = first_event, #ARGV do
  events = events + 1
  redis.call('HSET', log, events, ARGV[index])
  redis.call('HDEL', log, events - commit.log_length)
  redis.call('PEXPIRE', log, commit.log_ms)
end
redis.call('HSET', room, 'rev', commit.rev, 'doc', doc, 'gate', gate, 'events', events)
redis.call('ZADD', due, commit.due_at, commit.code)

if commit.receipt_ms then
  redis.call('SET', receipt, '', 'PX', commit.receipt_ms)
end
if listing == '' then
  redis.call('HDEL', listed, commit.code)
else
  redis.call('HSET', listed, commit.code, listing)
end
for index, job in ipairs(commit.jobs) do
  redis.call('SET', KEYS[8 + index], ARGV[4 + index])
  redis.call('ZADD', jobs, 0, job)
end
for _, topic in ipairs(commit.topics) do
  redis.call('SPUBLISH', topic, cmsgpack.pack({{commit.code}}))
end

return {stamp, (outages(pulse)), redis.call('HGETALL', room)}
