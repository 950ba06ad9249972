% Finds a student's function among the copies of their files in the working folder, and hands it to run_probes.
% usage: octave octave_runner.m FILE_WITHOUT_ENDING [FUNCTION [GRADIENT_FUNCTION]]
1;

% A script has no arguments to count.
function yes = is_script(file)
  try
    nargin(file);
    yes = false;
  catch problem
    if regexp(problem.message, '(parse|syntax) error', 'once'), rethrow(problem); end
    yes = true;
  end
end

function yes = has_the_signature(name)
  yes = nargin(name) < 0 || nargin(name) >= 7;
end

function names = functions_in(text)
  text(text > 127) = ' ';
  found = regexp(text, '^[ \t]*function[\s\[](?:[^=(]*=)?[\s.]*(\w+)', 'tokens', 'lineanchors');
  names = [{}, found{:}];
end

% Makes the wanted functions callable, and returns the names to call them by. Octave knows a file's first function by
% the file's name, and its later ones only if the file is a script.
function names = prepare(file, names)
  text = fileread([file '.m']);
  declared = functions_in(text);
  script = is_script(file);
  if isempty(names)
    if ~script && (has_the_signature(file) || ~ismember('nnCostFunction', declared))
      names = {file};
      return
    end
    names = {'nnCostFunction'};
    if ~ismember(names, declared), error('There is no function nnCostFunction in %s.m.', file); end
  end
  if script && any(ismember(names, declared))
    source([file '.m']);
  elseif any(ismember(names, declared(2:end)))
    out = fopen([file '.m'], 'w');
    fwrite(out, ['1; ' text]);
    fclose(out);
    clear('-functions', file);
    source([file '.m']);
  elseif ~isempty(declared)
    names(strcmp(names, declared{1})) = {file};
  end
end

function f = handle_of(name_of_function)
  if ~exist(name_of_function), error('There is no function %s in the file or beside it.', name_of_function); end
  if ~has_the_signature(name_of_function)
    error('%s has another signature: it takes %d arguments, not 7.', name_of_function, nargin(name_of_function));
  end
  f = str2func(name_of_function);
end

try
  words = argv();
  names = prepare(words{1}, words(2:end));
  first = handle_of(names{1});
  if numel(names) == 2
    second = handle_of(names{2});
    last_output = max(1, nargout(names{2}));
    run_probes(@(varargin) deal(first(varargin{:}), nthargout(last_output, second, varargin{:})));
  elseif nargout(names{1}) == 1
    run_probes(@(varargin) deal(first(varargin{:}), []));
  else
    run_probes(first);
  end
  out = fopen('answers.txt', 'a');
  fprintf(out, 'end\n');
catch problem
  out = fopen('answers.txt', 'w');
  fprintf(out, 'version 1\nend\nerror %s\n', strrep(strtrim(problem.message), "\n", "\nerror "));
end
fclose(out);
