#!lua flags=allow-oom
-- Returns whether a process of another format holds a lease. If none does, and a new format is
-- given, stamps the store with it. A process takes its lease and then reads the stamp, so one of
-- the two sees the other.
local processes, format, migration = unpack(KEYS)
local own_prefix, old_format, new_format, first_step = unpack(ARGV)
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
for _, process in ipairs(redis.call('ZRANGEBYSCORE', processes, now, '+inf')) do
  if string.sub(process, 1, #own_prefix) ~= own_prefix then
    return true
  end
end
if format and redis.call('GET', format) == old_format then
  redis.call('SET', format, new_format)
  redis.call('SET', migration, first_step, 'NX')
end
return false
