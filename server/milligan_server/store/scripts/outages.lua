-- Shared by the scripts that must know the time, and how much of it outages have taken.
local SHORTEST_OUTAGE_MS = 5000
local time = redis.call('TIME')
local stamp = time[1] * 1e6 + time[2]

-- The total of all outages, counting one that no pulse has ended yet; and whether there is one.
local function outages(pulse)
  local at, total = unpack(redis.call('HMGET', pulse, 'at', 'total'))
  local gap = at and math.floor(stamp / 1000) - at or 0
  local in_outage = gap > SHORTEST_OUTAGE_MS
  return (total or 0) + (in_outage and gap or 0), in_outage
end
