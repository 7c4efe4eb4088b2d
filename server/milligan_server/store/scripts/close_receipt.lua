#!lua flags=allow-oom
-- KEYS: a receipt. ARGV: its id, and the room that its request ended in.
if redis.call('HGET', KEYS[1], 'id') == ARGV[1] then
  redis.call('HSET', KEYS[1], 'code', ARGV[2], 'done', 1)
end
