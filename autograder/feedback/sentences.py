"""The sentence for each finding. A name in braces is one of the finding's fields."""

from autograder.marking import findings as found
from autograder.marking import reasons
from autograder.wording import N_

REASONS: dict[type, str] = {
    reasons.Raised: "{problem}",
    reasons.Said: "{text}",
    reasons.NotFound: N_("No function called {exercise} was found."),
    reasons.TooLargeToRead: N_("Its file is too large or too deeply nested to read."),
    reasons.ChangedArguments: N_("It changed the caller's {names}."),
    reasons.OtherParameters: N_("It should take ({documented}), but it takes ({given})."),
    reasons.NeedsGlobals: N_(
        "It should work out {names} from its arguments, but it reads that from outside."
    ),
    reasons.NeedsTable: N_(
        "It should take plain arrays, but it works only on a table with labels."
    ),
    reasons.OtherReturns: N_("It should return {documented}, but it returns {given}."),
    reasons.ReturnsNothing: N_("It should return {documented}, but it returns nothing."),
    reasons.Wrapped: N_(
        "It should return {documented} as plain numbers or arrays, and not inside a dict, a "
        "further pair or text."
    ),
    reasons.PrintingRaises: N_(
        "A statement that only prints raises {problem} ({place}). The rest was marked without it."
    ),
    reasons.IsNothing: N_("{value} must hold numbers, but it holds nothing."),
    reasons.NotNumbers: N_("{value} must hold numbers, but it is a {type_name}."),
    reasons.WrongShape: N_("{value} should be {expected}, but it is {given}."),
    reasons.NotFinite: N_("{value} holds NaN or infinity."),
    reasons.WrongValue: N_("{value} is not right."),
}

OBSERVATIONS: dict[type, str] = {
    found.NoCode: N_("There is no code file or notebook here."),
    found.Nested: N_("It is defined inside another function ({place}). Move it to the top level."),
    found.SimilarNames: N_("If one of these is your answer, rename it: {names}."),
    found.PassedByPosition: N_("The checks pass arguments by position, as ({parameters})."),
    found.ReadsOutside: N_(
        "It reads {names} from outside the function. All that changes from call to call must "
        "come from its arguments."
    ),
    found.RaisesAsDocumented: N_("With the documented shapes it raises {problem} ({place})."),
    found.WrongBesidesSlip: N_("Apart from that, the numbers in {value} are wrong too."),
    found.RightOnSome: N_(
        "{value} is right on {right} of the {total} public inputs. Look at what sets this one "
        "apart, such as its size or its type."
    ),
    found.NeverFinite: N_(
        "{value} holds NaN or infinity. Look for a division by zero, the root of a negative "
        "number, or values that grow at every step."
    ),
    found.ConstantFactor: N_("{value} is always {factor:.4g} times the right value."),
    found.FactorOfRows: N_(
        "{value} is always {formula} times the right value, where m is the number of rows."
    ),
    found.KeepsEarlierCalls: N_(
        "{value} still holds the entries of earlier calls. Start it empty inside the function, "
        "and not outside it or as a parameter's default."
    ),
    found.Imprecise: N_(
        "{value} is close but not exact. Look for rounding, single precision, or a small "
        "constant added."
    ),
    found.FirstDifference: N_(
        "{value} first differs at index {index}, and {right} of its {total} entries are right."
    ),
}

NOTES: dict[type, str] = {
    found.Graded: N_("Graded {name} in {file}."),
    found.OtherVersions: N_("Graded {name} in {file}. A different version is in {others}."),
    found.PassedOver: N_("Only the definition at {place} counts, and not that at {others}."),
    found.CalledWith: N_("Called with {shaping}, to suit your code."),
    found.CalledInOwnOrder: N_(
        "Called with the arguments in your order, ({order}), not the documented one."
    ),
    found.GivenSizes: N_(
        "It was given {names}, which it should work out from the documented arguments."
    ),
    found.GivenTable: N_("It was given a table with labels, but the documented type is an array."),
    found.CountedFromOne: N_("Called with {names} counting from 1, to suit your code."),
    found.RunAsDefined: N_(
        "Later code reuses a name that it needs, so it was run as things stood where it is defined."
    ),
    found.JudgedApart: N_("Judged apart from your {helpers}, so that one bug is charged once."),
    found.Skipped: N_("Skipped {place}: {problem}"),
    found.KeepsSlipShare: N_("This is a slip, so it keeps {share:.0%}."),
    found.KeepsPrice: N_("With this mistake, the exercise keeps {share:.0%} of its points."),
    found.CappedUntilRight: N_(
        "Until {value} is right on every input, this exercise earns at most {share:.0%}."
    ),
    found.CallsForbidden: N_(
        "It calls {names}, which this exercise does not allow, so it earns at most {share:.0%}. "
        "Write the calculation out yourself."
    ),
    found.Remark: "{text}",
}

EARNS_NOTHING = {
    "mistake": N_("With this mistake, the exercise earns nothing."),
    "fixed answer": N_("It gives the same answer whatever the arguments are, so it earns nothing."),
    "nothing returned": N_("It returns nothing, so it earns nothing."),
    "argument returned": N_("It gives an argument back unchanged, so it earns nothing."),
}

FLAGS: dict[type, str] = {
    found.OldLibrary: N_("Accepted, though today's libraries refuse it: {names}."),
    found.MissingLibrary: N_(
        "It needs {library}, which is neither installed here nor in the hand-in."
    ),
    found.OtherLibraryVersion: N_("It may be written for another version of a library: {error}."),
    found.UnmeantConvention: N_(
        "It would be right with {shaping}, but nothing in this work calls it that way. It is "
        "marked on the documented shapes."
    ),
    found.InTextCell: N_(
        "It is in a text cell ({place}), which Jupyter does not run. Change the cell's type to "
        "Code."
    ),
    found.GradedNearName: N_("Graded {name} ({place}) as {exercise}. Give it that name."),
    found.OtherWork: N_(
        "The {name} at {place} was not graded, since it seems to belong to other work."
    ),
    found.FixHelperFirst: N_("Fix {helpers} first: {exercise} cannot be judged until then."),
    found.UnreadableFile: "{problem}",
}

DOUBTS: dict[type, str] = {
    found.RivalDiffers: N_(
        "The definition at {place} was graded, and earns {points:g} on the public checks. The one "
        "at {other} would earn {other_points:g}."
    ),
    found.RivalDiffersWhenHidden: N_(
        "The definition at {place} was graded. The one at {other} does as well on the public "
        "checks, and better on the hidden ones."
    ),
    found.MayBeOtherWork: N_(
        "It earns points from {place}, which lies apart from the rest of the work. That may be "
        "another week's, or code that a course supplied."
    ),
    found.RivalsUntried: N_("Not all of its definitions were tried. Number left out: {count}."),
    found.MoreAtHome: N_(
        "It earns {points:g} on the public checks here, but the student's archive says that it "
        "earned {other_points:g} at home."
    ),
    found.PricedBySymptom: N_(
        "It keeps {share:.0%} for the mistake {mistake}, which is known only by an error or a "
        "shape. No numbers show that the rest of the code is right."
    ),
    found.TimedOutWithNarrowIntegers: N_(
        "It ran out of time in WebAssembly, where code is slower and integers overflow sooner. "
        "See whether its loop would end on the student's own machine."
    ),
    found.RightOnlyInPublic: N_(
        "It is right on every public input and on no hidden one. See whether it has the public "
        "answers typed in."
    ),
}

HOLDS: dict[type, str] = {
    found.CannotJudge: "{problem}",
    found.NoFunctions: N_("None of the assignment's functions is defined in {files}."),
    found.RuntimeLacks: "{text}",
}

SENTENCES = REASONS | OBSERVATIONS | NOTES | FLAGS | DOUBTS | HOLDS

STATUSES = {
    "passed": N_("passed"),
    "failed": N_("failed"),
    "not_started": N_("not started"),
    "missing": N_("not found"),
    "error": N_("error"),
    "timeout": N_("timed out"),
}

FAILURES = {
    "wrong value": N_("wrong value"),
    "wrong shape": N_("wrong shape"),
    "not a number": N_("not a number"),
    "wrong form": N_("wrong form"),
    "changed its arguments": N_("changed its arguments"),
    "assertion": N_("not as expected"),
    "error": N_("error"),
    "timeout": N_("timed out"),
    "not run": N_("not run"),
}
