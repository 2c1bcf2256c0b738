%% Histograms that every scene of the load adds to.
-module(game_load_metrics).

-export([init/0, record/2, take/1]).

%% Greater values count as this one.
-define(LARGEST, 10000).

%% Lateness is in tenths of a millisecond. A patrol that finds no path has 0 cells.
-type name() :: tick_lateness | patrol_cells.


-spec init() -> ok.
init() ->
    New = fun(Name) -> persistent_term:put({?MODULE, Name}, counters:new(?LARGEST + 1, [write_concurrency])) end,
    lists:foreach(New, [tick_lateness, patrol_cells]).


-spec record(name(), non_neg_integer()) -> ok.
record(Name, Value) -> counters:add(persistent_term:get({?MODULE, Name}), min(Value, ?LARGEST) + 1, 1).


%% What was recorded since the last call, least value first.
-spec take(name()) -> [{Value :: non_neg_integer(), Count :: pos_integer()}].
take(Name) ->
    Counters = persistent_term:get({?MODULE, Name}),
    [ begin
          counters:sub(Counters, Value + 1, Count),
          {Value, Count}
      end
      || Value <- lists:seq(0, ?LARGEST), Count <- [counters:get(Counters, Value + 1)], Count > 0 ].
