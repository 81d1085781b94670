function varargout = autograder_reduce(name, values, varargin)
  % sum, mean and their like, with the options that MATLAB has and older Octaves lack.
  is = @(options) cellfun(@(each) ischar(each) && any(strcmpi(each, options)), varargin);
  if any(is({"all"}))
    values = values(:);
    varargin(is({"all"})) = {1};
  end
  if isnumeric(values) && ~any(isnan(values(:)))
    varargin(is({"omitnan", "omitmissing", "includenan"})) = [];
  end
  if nargout == 2 && any(strcmp(name, {"std", "var"}))
    varargout = {feval(name, values, varargin{:}), mean(values, varargin{2:end})};
  else
    [varargout{1:max(nargout, 1)}] = feval(name, values, varargin{:});
  end
end
