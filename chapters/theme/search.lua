-- Returns the text of search-index.js: a record for each heading, with the prose and code
-- under it. It is a script because a page opened from a file cannot fetch data.

local stringify = pandoc.utils.stringify

local function js_string(text)
  return '"' .. text:gsub('[ \t\r\n]+', ' '):gsub('[\0-\31"\\]', function(char)
    return ('\\u%04x'):format(char:byte())
  end) .. '"'
end

-- An excerpt must not give away the answer to a prediction.
local function without_answers(blocks)
  return blocks:walk {
    Div = function(div)
      if div.classes[1] == 'predict' then return div.content:filter(function(part) return part.t ~= 'Div' end) end
    end,
  }
end

local function records(chapter)
  local page, title = chapter.name .. '.html', stringify(chapter.title)
  local sections = pandoc.List { { href = page, heading = title } }
  local function add(text) table.insert(sections[#sections], text) end
  local function add_prose(block)
    add(stringify(block))
    return nil, false
  end
  without_answers(chapter.blocks):walk {
    traverse = 'topdown',
    Header = function(header)
      sections:insert { href = page .. '#' .. header.identifier, heading = stringify(header) }
    end,
    Para = add_prose,
    Plain = add_prose,
    CodeBlock = function(code) add(code.text) end,
  }
  return sections:map(function(section)
    return ('{href:%s,chapter:%s,heading:%s,text:%s},\n'):format(
      js_string(section.href), js_string((chapter.number and chapter.number .. '. ' or '') .. title),
      js_string(section.heading), js_string(table.concat(section, ' ')))
  end)
end

return function(chapters)
  local lines = pandoc.List()
  for _, chapter in ipairs(chapters) do lines:extend(records(chapter)) end
  return 'const SECTIONS = [\n' .. table.concat(lines) .. '];\n'
end
