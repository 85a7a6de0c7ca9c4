-- Finds a listing's lines in the file that it was cut from, and returns them as "3-9,20-24".
-- A listing may join several pieces of its file, and may have lost their indentation.

local function trimmed_lines(text)
  local lines = {}
  for line in (text .. '\n'):gmatch('[ \t]*([^\n]*)\n') do lines[#lines + 1] = line end
  return lines
end

-- The longest run of `file` that repeats `listing` from its line `from`: its start and length.
local function longest_run(listing, from, file)
  local best, longest = nil, 0
  for start = 1, #file do
    local length = 0
    while listing[from + length] and listing[from + length] == file[start + length] do length = length + 1 end
    if length > longest then best, longest = start, length end
  end
  return best, longest
end

return function(listing_text, file_text)
  local listing, file = trimmed_lines(listing_text), trimmed_lines(file_text)
  local ranges, from = {}, 1
  while listing[from] do
    if listing[from] == '' then
      from = from + 1
    else
      local start, length = longest_run(listing, from, file)
      if not start then return nil end
      -- A run may stray past a blank line into a piece that merely begins alike: give that back.
      if listing[from + length] and listing[from + length] ~= '' then
        for kept = length - 1, 1, -1 do
          if listing[from + kept] == '' then length = kept break end
        end
      end
      ranges[#ranges + 1] = start .. '-' .. start + length - 1
      from = from + length
    end
  end
  return ranges[1] and table.concat(ranges, ',')
end
