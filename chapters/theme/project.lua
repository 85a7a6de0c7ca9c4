-- The project's files as the book sees them, for any output format: the chapters, where
-- their links lead, which files were read, and what was found wrong on the way.

local read_chapter = require 'chapter'

local project = { chapters = pandoc.List(), inputs = pandoc.List(), problems = pandoc.List() }
local chapter_at = {}

function project.complain(chapter, problem)
  project.problems:insert(chapter.path .. ': ' .. problem .. '\n')
end

-- Returns a file's text, false for a directory, or nil if there is no such thing.
function project.read(path)
  local file = io.open(path, 'rb')
  if not file then return nil end
  local text = file:read('a')
  file:close()
  if not project.inputs:includes(path) then project.inputs:insert(path) end
  return text or false
end

-- Says where a link in a chapter leads: nil if out of the project or nowhere; otherwise
-- its `path` from the project root, its `fragment`, and the `chapter` or `text` there.
function project.resolve(from, target)
  if target:match('^%a[%w+.-]*:') then return nil end
  local name, fragment = target:match('^([^#]*)#?(.*)')
  local path = name == '' and from.path or name:match('^%.%./(.*)') or 'chapters/' .. name
  path = path:gsub('/%./', '/'):gsub('/$', '')

  local place = { path = path, fragment = fragment, chapter = chapter_at[path] }
  if place.chapter then
    if fragment ~= '' and not place.chapter.anchors[fragment] then
      project.complain(from, 'no such heading: ' .. target)
    end
    return place
  end
  if not ('/' .. path .. '/'):find('/../', 1, true) then place.text = project.read(path) end
  if place.text ~= nil then return place end
  project.complain(from, 'no such file in the project: ' .. target)
end

-- In the order of enum executor_policy.
project.POLICIES = pandoc.List { 'abort', 'caller-runs', 'discard', 'discard-oldest' }

-- <!-- playground: core=2 max=4 queue=2 policy=abort tasks=3 --> asks for the playground,
-- with that many tasks already submitted. Returns those settings, or nil for other HTML.
function project.playground(chapter, block)
  local words = block.text:match('^<!%-%- playground:(.-)%-%->')
  if not words then return nil end
  local preset = { core = '2', max = '4', queue = '2', policy = 'abort', tasks = '0' }
  for word in words:gmatch('%S+') do
    local key, value = word:match('^(%l+)=(.*)')
    if key == 'policy' and project.POLICIES:includes(value)
      or key ~= 'policy' and preset[key] and value:match('^%d+$') then
      preset[key] = value
    else
      project.complain(chapter, 'the playground has no setting ' .. word)
    end
  end
  return preset
end

for path in os.getenv('BOOK_CHAPTERS'):gmatch('%S+') do
  local chapter = read_chapter(path, project.read(path))
  chapter.path = path
  chapter.name = path:match('([^/]*)%.md$')
  chapter.appendix = chapter.name:match('^%u') ~= nil
  chapter_at[path] = chapter
  project.chapters:insert(chapter)
end

return project
