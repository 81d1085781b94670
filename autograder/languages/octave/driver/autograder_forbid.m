function varargout = autograder_forbid(name, varargin)
  % Calls a function that the exercise forbids, and notes that it ran.
  global autograder_forbidden
  if ~any(strcmp(name, autograder_forbidden))
    autograder_forbidden{end + 1} = name;
  end
  [varargout{1:nargout}] = feval(name, varargin{:});
end
