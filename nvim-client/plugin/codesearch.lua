-- Commands, <Plug> mappings and autocommands. The modules load on first use.
if vim.g.loaded_codesearch then
  return
end
vim.g.loaded_codesearch = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('codesearch requires Neovim 0.11 or newer', vim.log.levels.WARN)
  return
end

vim.api.nvim_create_user_command('CodeSearch', function(command)
  require('codesearch.command').run_search(command)
end, { nargs = '*', bang = true, range = true, desc = 'Search the project' })

vim.api.nvim_create_user_command('CodeSearchFiles', function(command)
  require('codesearch').pick_files(command.args)
end, { nargs = '*', desc = 'Find a file by name' })

vim.api.nvim_create_user_command('CodeSearchReplace', function(command)
  require('codesearch.command').run_replace(command)
end, { nargs = '+', bang = true, desc = 'Replace in the project; with !, without a preview' })

vim.api.nvim_create_user_command('CodeSearchUpdate', function(command)
  require('codesearch').update({ recreate = command.bang })
end, { bang = true, bar = true, desc = 'Update the search index; with !, recreate it' })

vim.keymap.set('n', '<Plug>(codesearch)', '<Cmd>CodeSearch<CR>', { desc = 'Search the project' })
vim.keymap.set('x', '<Plug>(codesearch)', ':CodeSearch<CR>', { silent = true, desc = 'Search the selection' })
vim.keymap.set('n', '<Plug>(codesearch-files)', '<Cmd>CodeSearchFiles<CR>', { desc = 'Find a file by name' })
vim.keymap.set('n', '<Plug>(codesearch-resume)', '<Cmd>CodeSearch!<CR>', { desc = 'Resume the last search' })
vim.keymap.set('n', '<Plug>(codesearch-word)', function()
  require('codesearch.command').search_cursor_word()
end, { desc = 'Search the word under the cursor' })
vim.keymap.set('n', '<Plug>(codesearch-references)', function()
  require('codesearch.command').search_cursor_references()
end, { desc = 'List the references of the word under the cursor' })

local group = vim.api.nvim_create_augroup('codesearch', {})

-- vim.lsp.enable() would skip files with no filetype, and starts no server until a file opens.
vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile', 'BufFilePost', 'BufWritePost' }, {
  group = group,
  callback = function(event)
    require('codesearch.documents.stamps').record_stamp(event.buf, event.match)
    -- Deferred, so that the buffers that :vimgrep loads temporarily are already unloaded.
    vim.schedule(function()
      require('codesearch.documents').attach_buffer(event.buf)
    end)
  end,
})

vim.api.nvim_create_autocmd('BufFilePre', {
  group = group,
  callback = function(event)
    require('codesearch.documents').detach_buffer(event.buf)
  end,
})

vim.api.nvim_create_autocmd('LspAttach', {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == 'codesearch' then
      require('codesearch.documents').enable_sync_on_request(client)
    end
  end,
})

local attach_loaded_buffers = vim.schedule_wrap(function()
  require('codesearch.documents').attach_loaded_buffers()
end)
if vim.v.vim_did_enter == 1 then
  attach_loaded_buffers()
else
  vim.api.nvim_create_autocmd('VimEnter', { group = group, once = true, callback = attach_loaded_buffers })
end
