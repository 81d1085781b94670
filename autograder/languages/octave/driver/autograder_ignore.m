function varargout = autograder_ignore(~, varargin)
  % Takes the place of whatever draws or waits. Code may set properties on what it returns.
  varargout = cell(1, nargout);
  varargout(:) = {struct()};
end
