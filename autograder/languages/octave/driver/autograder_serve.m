function autograder_serve()
  % Answers the worker's requests until it goes. octave.py describes both sides of the talk.
  mlock();
  warning("off", "all");
  crash_dumps_octave_core(false);
  missing_function_hook("");
  home = pwd();
  reply = "";
  while true
    answer(reply);
    count = str2double(fread(stdin, [1 8], "*char"));
    if isnan(count)
      return;
    end
    reply = "";
    try
      eval(fread(stdin, [1 count], "*char"));
    catch failure
      reply = about_failure(failure);
    end
  end
end

function answer(reply)
  fputs(stdout, ["\n" reply "@ done\n"]);
  fflush(stdout);
end

function add_library()
  % A folder with a PKG_ADD runs that file as it is added, and the file needs the other folders.
  folders = ostrsplit(getenv("AUTOGRADER_LIBRARY"), pathsep());
  runs_code = cellfun(@(folder) exist([folder "/PKG_ADD"], "file") > 0, folders);
  addpath(folders{~runs_code}, "-end");
  addpath(folders{runs_code}, "-end");
end

function graded = load_bundle(home, name)
  if ~strcmp(pwd(), home)
    cd(home);
  end
  clear("-f", name);
  graded = feval(name);
end

function calls = read_calls(path, sizes)
  % For each call, the size of each of its arguments becomes that argument.
  calls = sizes;
  file = fopen(path, "rb", "ieee-le");
  for c = 1:numel(sizes)
    for i = 1:numel(sizes{c})
      shape = sizes{c}{i};
      calls{c}{i} = reshape(fread(file, prod(shape), "double"), shape);
    end
  end
  fclose(file);
end

function reply = call_each(graded, calls, shared, wanted, most_numbers, most_text)
  % Answers each call as it ends. One that fails is the last, and its reply is the request's.
  global autograder_log autograder_forbidden autograder_shown
  for each = calls
    given = each{1};
    for name = shared(end:-1:1)
      share(name{1}, given{end});
      given(end) = [];
    end
    autograder_log = [];
    autograder_forbidden = "";
    autograder_shown = 0;
    results = cell(1, wanted);
    failure = [];
    printed = evalc("try, [results{:}] = graded(given{:}); catch failure, end");
    % The code may have cleared them.
    global autograder_log autograder_forbidden autograder_shown
    reply = char(autograder_forbidden);
    if ~isempty(printed)
      reply = [reply "@ printed " hex(printed, most_text) "\n"];
    end
    if ~isempty(autograder_log)
      reply = [reply "@ log " base64_encode(autograder_log) "\n"];
    end
    if ~isempty(failure)
      reply = [reply about_failure(failure)];
      return;
    end
    answer([reply about_values(results(1:wanted), most_numbers)]);
  end
  reply = "";
end

function share(name__, value__)
  eval(["global " name__ "; " name__ " = value__;"]);
end

function reply = about_values(values, most_numbers)
  reply = "";
  for each = values
    value = each{1};
    if iscell(value) && ~isempty(value) && all(cellfun(@is_one_number, value(:)))
      value = cellfun(@double, value);
    end
    most_numbers -= numel(value);
    if ~(isnumeric(value) || islogical(value))
      reply = [reply "@ other " class(value) "\n"];
    elseif most_numbers < 0
      reply = "@ too-large\n";
    elseif iscomplex(value) && any(imag(value(:)))
      reply = [reply "@ other complex\n"];
    else
      numbers = base64_encode(double(full(real(value(:)))));
      reply = [reply "@ numbers " sprintf("%d,", size(value)) " " numbers "\n"];
    end
  end
end

function result = is_one_number(value)
  result = isnumeric(value) && isscalar(value);
end

function reply = about_failure(failure)
  reply = "";
  for frame = failure.stack(1:min(end, 50))'
    reply = [reply sprintf("@ frame %d %s\n", frame.line, hex(frame.file, 8000))];
  end
  reply = [reply "@ identifier " hex(failure.identifier, 200) "\n"];
  reply = [reply "@ message " hex(failure.message, 8000) "\n"];
end

function reply = yes_if(condition)
  reply = merge(condition, "@ yes\n", "");
end

function result = is_known_to_matlab(name)
  % Octave keeps a list of the functions that MATLAB has and that it lacks.
  result = ~isempty(__unimplemented__(name));
end

function result = is_as_it_began(home)
  has_own_globals = ~all(strncmp(who("global"), "autograder_", 11));
  result = ~has_own_globals && isempty(fopen("all")) && strcmp(pwd(), home);
end

function digits = hex(text, most)
  digits = sprintf("%02x", uint8(text(1:min(end, most))));
end
