-define(IS_CELL(X, Z), (is_integer(X) andalso is_integer(Z))).
-define(IS_COUNT(N), (is_integer(N) andalso N >= 0)).
-define(IS_ID(Id), (is_integer(Id) andalso Id >= -(1 bsl 63) andalso Id < 1 bsl 63)).

%% Around the body of a public function, so that a mistake names its argument. See `lib_path_mistake'.
-define(NAMING(Arguments, Body),
        try
            Body
        catch
            error:Raised:Stacktrace -> lib_path_mistake:raise(Raised, Stacktrace, ?MODULE, ?FUNCTION_NAME, Arguments)
        end).

%% The body of the clause for arguments that fit no other.
-define(MISTAKE(Arguments), ?NAMING(Arguments, error(badarg))).
