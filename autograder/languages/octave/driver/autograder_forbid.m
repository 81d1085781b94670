function varargout = autograder_forbid(name, varargin)
  % Calls a function that the exercise forbids, and adds a line about it to the call's reply.
  global autograder_forbidden
  note = ["@ forbidden " name "\n"];
  if isempty(strfind(autograder_forbidden, note))
    autograder_forbidden = [autograder_forbidden note];
  end
  [varargout{1:nargout}] = feval(name, varargin{:});
end
