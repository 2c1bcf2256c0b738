%% @private
%% `astar_search/5' on the host's map module. A NIF can't call Erlang, so the search pauses and names a cell, and this
%% reads the 4×4 block around it: fewer pauses are worth a few cells that the search never needs.
-module(lib_path_host).

-export([astar_search/3]).

-export_type([step/0]).

-type step() :: lib_path_job:step(lib_path:result()) | {needs, Job :: reference(), X :: integer(), Z :: integer()}.

%% The bounds are compared as the original compares them, so they can be any term.
-record(host, {
          get :: fun((integer(), integer()) -> term()),
          min_x :: term(),
          max_x :: term(),
          min_z :: term(),
          max_z :: term(),
          goal_x :: integer(),
          goal_z :: integer()
         }).

%% What the module raised for cells that the search had not asked for. It counts only if the search comes to them.
-type failures() :: #{lib_path:cell() => {error | exit | throw, Reason :: term(), Stacktrace :: list()}}.

%% The start's coordinates in the search: away from the edges of its block and of its page of scratch memory.
-define(START, 9).


-spec astar_search(lib_path:map_id(), lib_path:cell(), lib_path:cell()) -> lib_path:result().
astar_search(MapId, Start, {GoalX, GoalZ} = Goal) ->
    Module = module(MapId),
    ok = lib_path_nif:count_host_search(),
    Host = #host{
             get = fun Module:get/2,
             min_x = Module:get_min_x(),
             max_x = Module:get_max_x(),
             min_z = Module:get_min_z(),
             max_z = Module:get_max_z(),
             goal_x = GoalX,
             goal_z = GoalZ
            },
    case is_open(Host, GoalX, GoalZ) of
        false -> [];
        true when Start =:= Goal -> {[Goal], 0};
        true -> search(Host, Start)
    end.


-spec module(lib_path:map_id()) -> module().
module(MapId) ->
    Module = lib_path_env:map_module(),
    case Module =/= none andalso lib_path_sampling:is_map_module(Module) of
        true -> Module;
        false -> error({map_not_loaded, MapId})
    end.


-spec search(#host{}, lib_path:cell()) -> lib_path:result().
search(#host{goal_x = GoalX, goal_z = GoalZ} = Host, {StartX, StartZ}) ->
    {X, Z} = Origin = {StartX - ?START, StartZ - ?START},
    Run = fun(NativeOrigin) ->
                  Limit = lib_path_env:max_scratch_bytes(),
                  First = lib_path_nif:astar_on_host(NativeOrigin, {?START, ?START}, {GoalX - X, GoalZ - Z}, Limit),
                  serve(First, Host, Origin, #{})
          end,
    case abs(X) < 1 bsl 58 andalso abs(Z) < 1 bsl 58 of
        true -> Run(Origin);
        false -> shifted(Run({0, 0}), Origin)
    end.


-spec shifted(lib_path:result(), lib_path:cell()) -> lib_path:result().
shifted({Cells, Cost}, {ByX, ByZ}) -> {[ {X + ByX, Z + ByZ} || {X, Z} <- Cells ], Cost};
shifted([], _) -> [].


-spec serve(step(), #host{}, Origin :: lib_path:cell(), failures()) -> lib_path:result().
serve({needs, Job, X, Z}, _Host, {OriginX, OriginZ}, Failures)
  when map_size(Failures) > 0, is_map_key({OriginX + X, OriginZ + Z}, Failures) ->
    ok = lib_path_nif:abandon(Job),
    {Class, Reason, Stacktrace} = map_get({OriginX + X, OriginZ + Z}, Failures),
    erlang:raise(Class, Reason, Stacktrace);
serve({needs, Job, X, Z}, Host, {OriginX, OriginZ} = Origin, Failures) ->
    {Bits, AllFailures} = read_block(Host, OriginX + (X band -4), OriginZ + (Z band -4), 0, 0, Failures),
    serve(lib_path_nif:supply(Job, Bits), Host, Origin, AllFailures);
serve({more, _, _} = Unfinished, Host, Origin, Failures) ->
    serve(lib_path_job:resume(Unfinished), Host, Origin, Failures);
serve(Result, _, _, _) ->
    Result.


%% Bit N is set if the block's Nth cell is open, and bit 16 + N if reading it raised.
-spec read_block(#host{}, integer(), integer(), 0..16, Bits :: integer(), failures()) -> {integer(), failures()}.
read_block(_Host, _Left, _Top, 16, Bits, Failures) ->
    {Bits, Failures};
read_block(Host, Left, Top, N, Bits, Failures) ->
    X = Left + (N band 3),
    Z = Top + (N bsr 2),
    try X =:= Host#host.goal_x andalso Z =:= Host#host.goal_z orelse is_open(Host, X, Z) of
        true -> read_block(Host, Left, Top, N + 1, Bits bor (1 bsl N), Failures);
        false -> read_block(Host, Left, Top, N + 1, Bits, Failures)
    catch
        Class:Reason:Stacktrace ->
            Failure = {Class, Reason, Stacktrace},
            read_block(Host, Left, Top, N + 1, Bits bor (1 bsl (16 + N)), Failures#{{X, Z} => Failure})
    end.


-spec is_open(#host{}, integer(), integer()) -> boolean().
is_open(#host{min_x = MinX, max_x = MaxX, min_z = MinZ, max_z = MaxZ}, X, Z)
  when X < MinX; X > MaxX; Z < MinZ; Z > MaxZ ->
    false;
is_open(#host{get = Get}, X, Z) ->
    Get(X, Z) =/= 1.
