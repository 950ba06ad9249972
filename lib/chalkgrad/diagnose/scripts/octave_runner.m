% Finds a student's function among the copies of their files in the working folder, and hands it to run_probes.
% usage: octave octave_runner.m FILE_WITHOUT_ENDING [FUNCTION [GRADIENT_FUNCTION]]
1;

% A script has no arguments to count. A file that does not parse is left to fail when it is called.
function yes = is_script(name)
  try
    nargin(name);
    yes = false;
  catch problem
    yes = isempty(regexp(problem.message, '(parse|syntax) error', 'once'));
  end
end

function f = handle_of(name, file)
  if ~exist(name, 'file') || is_script(name), source([file '.m']); end
  if ~exist(name), error('There is no function %s in %s.m or beside it.', name, file); end
  if nargin(name) >= 0 && nargin(name) < 7
    error('%s has another signature: it takes %d arguments, not the course''s 7.', name, nargin(name));
  end
  f = str2func(name);
end

try
  words = argv();
  names = words(2:end);
  if isempty(names), names = {merge(is_script(words{1}), 'nnCostFunction', words{1})}; end
  cost = handle_of(names{1}, words{1});
  if numel(names) == 2
    gradient = handle_of(names{2}, words{1});
    run_probes(@(varargin) deal(cost(varargin{:}), nthargout(max(1, nargout(names{2})), gradient, varargin{:})));
  elseif nargout(names{1}) == 1
    run_probes(@(varargin) deal(cost(varargin{:}), []));
  else
    run_probes(cost);
  end
  out = fopen('answers.txt', 'a');
  fprintf(out, 'end\n');
catch problem
  out = fopen('answers.txt', 'w');
  fprintf(out, 'version 1\nend\nerror %s\n', strrep(strtrim(problem.message), "\n", "\nerror "));
end
fclose(out);
