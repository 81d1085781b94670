function autograder_serve()
  % Answers the worker's requests until it goes. octave.py describes both sides of the talk.
  mlock();
  warning("off", "all");
  more("off");
  crash_dumps_octave_core(false);
  missing_function_hook("");
  home = pwd();
  graded = [];
  say("done");
  while true
    count = str2double(fread(stdin, [1 8], "*char"));
    if isnan(count)
      return;
    end
    try
      eval(fread(stdin, [1 count], "*char"));
    catch failure
      say_failure(failure);
    end
    say("done");
  end
end

function graded = load_bundle(home, name)
  cd(home);
  graded = feval(name);
end

function call(graded, home, shapes, shared, wanted, most_numbers, most_characters)
  % The last arguments go to the global variables that `shared` names, and not to the function.
  global autograder_log autograder_forbidden autograder_shown
  autograder_log = [];
  autograder_forbidden = {};
  autograder_shown = 0;
  given = read_arguments([home "/arguments.bin"], shapes);
  passed = numel(given) - numel(shared);
  for i = 1:numel(shared)
    share(shared{i}, given{passed + i});
  end
  printed = evalc("[results, failure] = attempt(graded, given(1:passed), wanted);");
  if ~isempty(printed)
    say("printed", hex(printed(1:min(end, most_characters))));
  end
  if ~isempty(autograder_log)
    say("log", base64_encode(autograder_log));
  end
  for name = autograder_forbidden
    say("forbidden", name{1});
  end
  if ~isempty(failure)
    say_failure(failure);
  end
  for i = 1:numel(results)
    most_numbers -= say_value(results{i}, most_numbers);
  end
end

function given = read_arguments(path, shapes)
  given = cell(size(shapes));
  file = fopen(path, "rb", "ieee-le");
  for i = 1:numel(shapes)
    given{i} = reshape(fread(file, prod(shapes{i}), "double"), shapes{i});
  end
  fclose(file);
end

function share(name__, value__)
  eval(["global " name__ "; " name__ " = value__;"]);
end

function [results, failure] = attempt(graded, given, wanted)
  results = cell(1, wanted);
  failure = [];
  try
    if wanted
      [results{:}] = graded(given{:});
    else
      graded(given{:});
    end
  catch failure
    results = {};
  end
end

function count = say_value(value, most_numbers)
  if iscell(value) && ~isempty(value) && all(cellfun("isreal", value)(:) ...
      & cellfun("numel", value)(:) == 1 & ~cellfun("isclass", value, "char")(:))
    value = cellfun(@double, value);
  end
  count = 0;
  if ~(isnumeric(value) || islogical(value))
    say("other", class(value));
  elseif numel(value) > most_numbers
    say("too-large");
  elseif iscomplex(value) && any(imag(value(:)))
    say("other", "complex");
  else
    count = numel(value);
    numbers = double(full(real(value(:))));
    say("numbers", [sprintf("%d,", size(value)) " " base64_encode(numbers)]);
  end
end

function say_failure(failure)
  for frame = failure.stack(1:min(end, 50))'
    say("frame", sprintf("%d %s", frame.line, hex(frame.file)));
  end
  say("identifier", hex(failure.identifier(1:min(end, 200))));
  say("message", hex(failure.message(1:min(end, 8000))));
end

function say_if_matlab_has(name)
  % Octave keeps a list of MATLAB's functions that it lacks.
  try
    if ~isempty(__unimplemented__(name))
      say("known");
    end
  end
end

function text = hex(text)
  text = sprintf("%02x", uint8(text));
end

function say(word, details = "")
  fputs(stdout, ["\n@ " word " " details "\n"]);
  fflush(stdout);
end
