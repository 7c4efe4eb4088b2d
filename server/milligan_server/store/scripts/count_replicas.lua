#!lua flags=allow-oom
-- How many replicas this primary's writes must wait for, and how many it has now.
-- KEYS: a hash with a field for each replica to wait for (1, 2, ...): since when it has been
-- missing, or 0; perhaps the store's mark, so that an emptied Redis is left empty.
-- ARGV: the milliseconds after which a missing one is given up; 1 to change nothing.
local key, patience = KEYS[1], tonumber(ARGV[1])
local only_look = ARGV[2] == '1' or KEYS[2] and redis.call('EXISTS', KEYS[2]) == 0
local info = redis.call('INFO', 'replication')

-- A replica reports every second. One that is frozen or cut off stays listed for a minute.
local present = 0
for lag in info:gmatch('state=online,offset=%d+,lag=(%d+)') do
  present = present + (tonumber(lag) <= 3 and 1 or 0)
end

local stored, fields = {}, redis.call('HGETALL', key)
for index = 1, #fields, 2 do
  stored[fields[index]] = fields[index + 1]
end

-- A promoted replica has a copy of its old primary's hash, in which it is itself counted.
local history = info:match('master_replid:(%x+)')
local promoted = stored.history ~= history and not info:match('master_replid2:0+%s')

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local wanted, fresh, changed = 0, { 'history', history }, stored.history ~= history
while true do
  local field = tostring(wanted + 1)
  local since = not promoted and tonumber(stored[field])
  if wanted < present then
    since = 0
  elseif since == 0 then
    since = now
  elseif not since or now - since >= patience then
    changed = changed or stored[field] ~= nil
    break
  end
  changed = changed or tonumber(stored[field]) ~= since
  wanted = wanted + 1
  table.insert(fresh, field)
  table.insert(fresh, since)
end

if changed and not only_look and (wanted > 0 or #fields > 0) then
  redis.call('DEL', key)
  if wanted > 0 then
    redis.call('HSET', key, unpack(fresh))
  end
end
return { wanted, present }
