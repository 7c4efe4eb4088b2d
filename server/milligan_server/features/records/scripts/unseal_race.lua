#!lua flags=allow-oom
-- KEYS: a race file, which may be shown from now on if it is still kept.
if redis.call('EXISTS', KEYS[1]) == 1 then
  redis.call('HSET', KEYS[1], 'reveals_at', 0)
end
