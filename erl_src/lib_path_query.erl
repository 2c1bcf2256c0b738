%% @private
%% A path query, checked and packed for the NIF. It holds no grid, so it can be made in one process and run in another.
-module(lib_path_query).

-export([new/3, start/2, answer/2, timeout/1, with_timeout/2, expired/1]).

-export_type([query/0]).

-include("lib_path.hrl").

%% native/nif/src/api/search.rs reads this.
-record(options, {
          walker = nil :: lib_path_options:packed_walker(),
          from_blocked = false :: boolean(),
          budget = nil :: non_neg_integer() | nil,
          max_cost = nil :: float() | nil,
          timeout = nil :: non_neg_integer() | nil,
          partial = false :: boolean(),
          max_steps = nil :: non_neg_integer() | nil,
          format = cells :: format()
         }).

-opaque query() :: {X :: integer(), Z :: integer(), lib_path_pack:goal(), #options{} | format()}.
-type format() :: cells | turns | smooth.

-define(IS_FORMAT(Format), (Format =:= cells orelse Format =:= turns orelse Format =:= smooth)).


-spec new(lib_path:cell(), lib_path_search:goal(), lib_path_search:options()) -> query().
new({X, Z}, Goal, Options) when ?IS_CELL(X, Z), is_map(Options) -> {X, Z, lib_path_pack:goal(Goal), options(Options)};
new(_, _, _) -> error(badarg).


-spec start(lib_path_grid:grid(), query()) -> lib_path_job:step(lib_path_search:result()).
start(Grid, {X, Z, Goal, Options}) -> lib_path_nif:path(Grid, X, Z, Goal, Options).


%% The result of the finished search. The NIF can't name a start beyond 32 bits, and no step leaves one.
-spec answer(query(), lib_path_search:result()) -> lib_path_search:result().
answer({X, Z, _, _}, {partial, Why, [_], Cost}) -> {partial, Why, [{X, Z}], Cost};
answer(_Query, Result) -> Result.


-spec timeout(query()) -> timeout().
timeout({_, _, _, #options{timeout = Milliseconds}}) when Milliseconds =/= nil -> Milliseconds;
timeout(_) -> infinity.


%% Shortens the timeout of a query that has waited.
-spec with_timeout(timeout(), query()) -> query().
with_timeout(infinity, Query) -> Query;
with_timeout(Milliseconds, {X, Z, Goal, Options}) -> {X, Z, Goal, Options#options{timeout = Milliseconds}}.


%% For a query whose timeout has passed.
-spec expired(query()) -> query().
expired({X, Z, Goal, Options}) -> {X, Z, Goal, Options#options{budget = 0, timeout = 0}}.


-spec options(lib_path_search:options()) -> #options{} | format().
options(Options) when map_size(Options) =:= 0 -> cells;
options(#{format := Format} = Options) when map_size(Options) =:= 1, ?IS_FORMAT(Format) -> Format;
options(Options) -> options(maps:to_list(Options), #options{}).


-spec options([{term(), term()}], #options{}) -> #options{}.
options([{Key, Value} | Others], Options) -> options(Others, option(Key, Value, Options));
options([], Options) -> Options.


-spec option(term(), term(), #options{}) -> #options{}.
option(from_blocked, Flag, Options) when is_boolean(Flag) -> Options#options{from_blocked = Flag};
option(budget, Units, Options) when ?IS_COUNT(Units) -> Options#options{budget = Units};
option(max_cost, Cost, Options) when is_number(Cost), Cost >= 0 ->
    Options#options{max_cost = lib_path_pack:amount(Cost)};
option(timeout, Milliseconds, Options) when ?IS_COUNT(Milliseconds) -> Options#options{timeout = Milliseconds};
option(timeout, infinity, Options) -> Options;
option(partial, Flag, Options) when is_boolean(Flag) -> Options#options{partial = Flag};
option(max_steps, Steps, Options) when ?IS_COUNT(Steps) -> Options#options{max_steps = Steps};
option(format, Format, Options) when ?IS_FORMAT(Format) -> Options#options{format = Format};
option(Key, Value, #options{walker = Walker} = Options) ->
    Options#options{walker = lib_path_options:with_option(Key, Value, Walker)}.
