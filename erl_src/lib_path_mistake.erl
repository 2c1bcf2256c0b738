%% @private
%% Finds the arguments that a public function raised for, and names them in the stack trace as `error_info', which the
%% shell, the logger and Elixir show from OTP 24 on. A function joins with a row of `kinds/2' and `?NAMING'.
-module(lib_path_mistake).

-export([raise/5, format_error/2]).

-include("lib_path.hrl").

-type faults() :: #{Position :: pos_integer() => string()}.


%% The kind of each argument, in the function's longest form.
-spec kinds(module(), atom()) -> [atom()].
kinds(lib_path, astar_search) -> [term, integer, integer, integer, integer];
kinds(lib_path, load_map) -> [term, map_source, options];
kinds(lib_path_grid, new) -> [source, options];
kinds(lib_path_grid, info) -> [grid];
kinds(lib_path_grid, get) -> [grid, cell];
kinds(lib_path_grid, set) -> [grid, changes];
kinds(lib_path_grid, copy) -> [grid];
kinds(lib_path_grid, block) -> [grid, key, area, barrier];
kinds(lib_path_grid, unblock) -> [grid, key];
kinds(lib_path_grid, prepare) -> [grid, options];
kinds(lib_path_grid, snapshot) -> [grid];
kinds(lib_path_grid, draw) -> [grid, cells, options];
kinds(lib_path_search, path) -> [grid, cell, goal, options];
kinds(lib_path_search, reachable) -> [grid, cell, amount, options];
kinds(lib_path_search, random_reachable) -> [grid, cell, amount, options];
kinds(lib_path_search, connected) -> [grid, cell, cell, options];
kinds(lib_path_search, costs) -> [grid, cell, cells, options];
kinds(lib_path_field, new) -> [grid, destinations, options];
kinds(lib_path_field, next) -> [field, cell];
kinds(lib_path_field, steps) -> [field, cell];
kinds(lib_path_field, cost) -> [field, cell];
kinds(lib_path_geometry, line_of_sight) -> [grid, point, point];
kinds(lib_path_geometry, raycast) -> [grid, point, point, options];
kinds(lib_path_geometry, check_move) -> [grid, points, options];
kinds(lib_path_geometry, nearest_walkable) -> [grid, cell, count, options];
kinds(lib_path_geometry, cells) -> [grid, area];
kinds(lib_path_geometry, visible) -> [grid, point, area];
kinds(lib_path_crowd, new) -> [grid, options];
kinds(lib_path_crowd, put) -> [crowd, id, cell, options];
kinds(lib_path_crowd, update) -> [crowd, id, options];
kinds(lib_path_crowd, remove) -> [crowd, id];
kinds(lib_path_crowd, order) -> [crowd, id, order];
kinds(lib_path_crowd, tick) -> [crowd];
kinds(lib_path_crowd, where) -> [crowd, id];
kinds(lib_path_crowd, within) -> [crowd, area, options];
kinds(lib_path_crowd, watchers) -> [crowd, id];
kinds(lib_path_crowd, info) -> [crowd];
kinds(lib_path_world, link) -> [world, key, entrance, world_place, options];
kinds(lib_path_world, unlink) -> [world, key];
kinds(lib_path_world, links) -> [world];
kinds(lib_path_world, route) -> [world, world_place, world_goal, options];
kinds(lib_path_world, info) -> [world];
kinds(lib_path_pool, child_spec) -> [options];
kinds(lib_path_pool, start_link) -> [options];
kinds(lib_path_pool, request) -> [pool, place, cell, goal, options];
kinds(lib_path_pool, cancel) -> [pool, request];
kinds(lib_path_pool, stats) -> [pool].


%% Raises or returns `false' for a value that is not of the kind. Where the calls have a check, this uses the same one.
-spec check(atom(), term()) -> term().
check(term, _) -> true;
check(integer, Value) -> is_integer(Value);
check(count, Value) -> ?IS_COUNT(Value);
check(amount, Value) -> lib_path_pack:amount(Value);
check(options, Value) -> is_map(Value);
check(cell, Value) -> lib_path_pack:cells([Value]);
check(cells, Value) -> lib_path_pack:cells(Value);
check(point, Value) -> lib_path_pack:points([Value]);
check(points, Value) -> Value =/= [] andalso lib_path_pack:points(Value);
check(changes, Value) -> lib_path_pack:changes(Value);
check(area, Value) -> lib_path_pack:area(Value);
check(key, Value) -> lib_path_pack:key(Value);
check(barrier, Value) -> Value =:= wall orelse Value =:= pit;
check(goal, Value) -> lib_path_pack:goal(Value);
check(destinations, Value) -> check(if is_list(Value) -> cells; true -> goal end, Value);
check(grid, Value) -> lib_path_nif:grid_get(Value, 0, 0);
check(field, Value) -> lib_path_nif:field_cost(Value, 0, 0);
check(crowd, Value) -> lib_path_nif:is_crowd(Value);
check(id, Value) -> ?IS_ID(Value);
check(order, Value) -> lib_path_member:order(Value, nil);
check(world, Value) -> lib_path_nif:world_info(Value);
check(entrance, Value) -> lib_path_pack:entrance(Value);
check(world_place, Value) -> lib_path_pack:place(Value);
check(world_goal, {MapId, Goal}) -> {check(key, MapId), check(goal, Goal)};
check(world_goal, _) -> false;
check(source, Value) -> lib_path_source:is_source(Value);
check(map_source, {grid, Grid}) -> check(grid, Grid);
check(map_source, Value) -> check(source, Value);
check(pool, {Name, Node}) -> is_atom(Name) andalso is_atom(Node);
check(pool, Value) -> is_pid(Value) orelse is_atom(Value);
check(place, {map, _}) -> true;
check(place, Value) -> is_reference(Value) andalso (node(Value) =/= node() orelse check(grid, Value));
check(request, Value) -> is_reference(Value).


-spec expected(atom()) -> string().
expected(integer) -> "an integer";
expected(count) -> "an integer of 0 or more";
expected(amount) -> "a number of 0 or more";
expected(options) -> "a map of options";
expected(cell) -> "a cell: {X, Z}, both integers";
expected(cells) -> "a list of cells: {X, Z}, both integers";
expected(point) -> "a point: {X, Z}, both numbers";
expected(points) -> "a list of one or more points: {X, Z}, both numbers";
expected(changes) ->
    "a list of {Area, Terrain}: see the types lib_path:area() and lib_path:terrain(). "
    "A kind can't be named floor, wall, pit or cover";
expected(area) -> "an area, with no negative measure: see the type lib_path:area()";
expected(key) -> "a key: any term of up to 64 KiB";
expected(barrier) -> "wall or pit";
expected(goal) -> "a goal: see the type lib_path_search:goal()";
expected(destinations) -> "a list of cells, or a goal: see the type lib_path_search:goal()";
expected(grid) -> "a grid of this node; lib_path:grid/1 gives that of a map id";
expected(field) -> "a field of this node";
expected(crowd) -> "a crowd of this node";
expected(id) -> "a member's id: a signed integer of 64 bits";
expected(order) -> "hold, or a goal: see the type lib_path_crowd:goal()";
expected(world) -> "a world of this node";
expected(entrance) -> "{MapId, Cell} or {MapId, {rect, Corner, Opposite}}, with an id of up to 64 KiB";
expected(world_place) -> "{MapId, Cell}, with an id of up to 64 KiB";
expected(world_goal) -> "{MapId, Goal}, with an id of up to 64 KiB: see the type lib_path_search:goal()";
expected(source) -> "a source: see the type lib_path_grid:source()";
expected(map_source) -> "a source: see the type lib_path:source()";
expected(pool) -> "a pool: a pid, a name or {Name, Node}";
expected(place) -> "a grid, or {map, MapId}";
expected(request) -> "the reference of a request".


%% Raises `Reason' again. If no argument is at fault, as when the host's own code raised it, the trace stays as it was.
-spec raise(term(), list(), module(), atom(), [term()]) -> no_return().
raise(Reason, Stacktrace, Module, Function, Arguments) ->
    case faults(Reason, kinds(Module, Function), Arguments, 1) of
        Faults when map_size(Faults) =:= 0 ->
            erlang:raise(error, Reason, Stacktrace);
        Faults ->
            {current_stacktrace, [_Here | Callers]} = process_info(self(), current_stacktrace),
            Info = [{error_info, #{module => ?MODULE, cause => Faults}}],
            erlang:raise(error, Reason, [{Module, Function, Arguments, Info} | Callers])
    end.


-spec faults(term(), [atom()], [term()], pos_integer()) -> faults().
faults(Reason, [Kind | Kinds], [Value | Values], Position) ->
    Others = faults(Reason, Kinds, Values, Position + 1),
    case fault(Reason, Kind, Value) of
        none -> Others;
        Fault -> Others#{Position => Fault}
    end;
faults(_Reason, _Kinds, [], _Position) ->
    #{}.


-spec fault(term(), atom(), term()) -> string() | none.
fault({bad_option, Key} = Reason, options, Options) when is_map_key(Key, Options) ->
    lib_path_error:format(Reason);
fault(badarg, Kind, Value) ->
    case try check(Kind, Value) catch error:badarg -> false end of
        false -> "not " ++ expected(Kind);
        _ -> none
    end;
fault(_Reason, _Kind, _Value) ->
    none.


%% The callback of `erl_error'.
-spec format_error(term(), list()) -> faults().
format_error(_Reason, [{_, _, _, Info} | _]) -> map_get(cause, proplists:get_value(error_info, Info)).
