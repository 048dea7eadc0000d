-- Notifications, and the wording of result summaries.
local M = {}

---@param level integer
---@return fun(text: string)
local function create_notifier(level)
  return function(text)
    vim.notify('codesearch: ' .. text, level)
  end
end

M.show_info = create_notifier(vim.log.levels.INFO)
M.show_warning = create_notifier(vim.log.levels.WARN)
M.show_error = create_notifier(vim.log.levels.ERROR)

--- "no hits", "1 hit", "2 hits".
---@param count integer
---@param noun string
---@return string
function M.format_count(count, noun)
  return ('%s %s%s'):format(count == 0 and 'no' or count, noun, count == 1 and '' or 's')
end

--- `headline`, followed by each flag of `result` that makes it incomplete.
---@param headline string
---@param result table A result of the server.
---@return string summary
---@return boolean is_complete
function M.format_summary(headline, result)
  local parts = { headline }
  if result.truncated then
    table.insert(parts, 'more not shown')
  end
  if result.timedOut then
    table.insert(parts, 'timed out')
  end
  if (result.skippedCount or 0) > 0 then
    table.insert(parts, M.format_count(result.skippedCount, 'file') .. ' skipped')
  end
  if result.regexError then
    table.insert(parts, 'searched as plain text: ' .. result.regexError)
  end
  return table.concat(parts, ', '), #parts == 1
end

--- Shows `summary` and `notes` as one notification, which is a warning unless all went well.
---@param summary string
---@param notes string[]?
---@param is_success boolean
function M.show_result(summary, notes, is_success)
  local show_message = is_success and not notes and M.show_info or M.show_warning
  show_message(table.concat({ summary, unpack(notes or {}) }, '\n'))
end

--- Wraps each of `paragraphs` at spaces, into lines of at most `width` cells where words allow.
---@param paragraphs string[]
---@param width integer
---@return string[]
function M.wrap_text(paragraphs, width)
  local lines = {}
  for _, paragraph in ipairs(paragraphs) do
    local line
    for word in vim.fn.strtrans(paragraph):gmatch('%S+') do
      if line and vim.api.nvim_strwidth(line .. ' ' .. word) > width then
        table.insert(lines, line)
        line = nil
      end
      line = line and line .. ' ' .. word or word
    end
    lines[#lines + 1] = line
  end
  return lines
end

return M
