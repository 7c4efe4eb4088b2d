#!lua flags=no-writes
-- KEYS: rooms. Returns, in msgpack, each one's revision and count of stored moves.
local versions = {}
for index, room in ipairs(KEYS) do
  local version = redis.call('HMGET', room, 'rev', 'moves')
  versions[index] = {version[1] or '', tonumber(version[2] or 0)}
end
return cmsgpack.pack(versions)
