%% @private
%% Makes the lists of a tick's report from the binary that native/nif/src/term/report.rs packs.
-module(lib_path_report).

-export([unpack/1]).

-define(WORD,  64 / signed - native).
-define(AXIS,  32 / signed - native).
-define(FLOAT, 64 / float - native).


-spec unpack(binary()) -> lib_path_crowd:report().
unpack(<<StepCount:?WORD, ArrivedCount:?WORD, StuckCount:?WORD,
         Steps:StepCount/binary-unit:256,
         Arrived:ArrivedCount/binary-unit:64,
         Rest/binary>>) ->
    {Stuck, Views} = stuck(StuckCount, Rest, []),
    #{
      steps => [ {Id, {X, Z}, {ToX, ToZ}, ticks(Ticks)}
                 || <<Id:?WORD, X:?AXIS, Z:?AXIS, ToX:?AXIS, ToZ:?AXIS, Ticks:?FLOAT>> <= Steps ],
      arrived => ids(Arrived),
      stuck => Stuck,
      views => views(Views)
     }.


-spec stuck(non_neg_integer(), binary(), [Stuck]) -> {[Stuck], Rest :: binary()}
              when Stuck :: {lib_path_crowd:id(), lib_path_crowd:obstacle()}.
stuck(0, Rest, Stuck) ->
    {lists:reverse(Stuck), Rest};
stuck(Count, <<Id:?WORD, 4:?WORD, Size:?WORD, Key:Size/binary, Rest/binary>>, Stuck) ->
    stuck(Count - 1, Rest, [{Id, {block, binary_to_term(Key)}} | Stuck]);
stuck(Count, <<Id:?WORD, Tag:?WORD, Other:?WORD, Rest/binary>>, Stuck) ->
    Obstacle = element(Tag + 1, {unreachable, blocked_goal, not_found, {member, Other}}),
    stuck(Count - 1, Rest, [{Id, Obstacle} | Stuck]).


-spec views(binary()) -> [{lib_path_crowd:id(), lib_path_crowd:view()}].
views(<<>>) ->
    [];
views(<<Watcher:?WORD, EnteredCount:?WORD, MovedCount:?WORD, LeftCount:?WORD,
        Entered:EnteredCount/binary-unit:128,
        Moved:MovedCount/binary-unit:192,
        Left:LeftCount/binary-unit:64,
        Rest/binary>>) ->
    View = #{
             entered => [ {Id, {X, Z}} || <<Id:?WORD, X:?AXIS, Z:?AXIS>> <= Entered ],
             moved => [ {Id, {X, Z}, ticks(Ticks)} || <<Id:?WORD, X:?AXIS, Z:?AXIS, Ticks:?FLOAT>> <= Moved ],
             left => ids(Left)
            },
    [{Watcher, View} | views(Rest)].


-spec ids(binary()) -> [lib_path_crowd:id()].
ids(Packed) -> [ Id || <<Id:?WORD>> <= Packed ].


-spec ticks(float()) -> number().
ticks(1.0) -> 1;
ticks(Ticks) when Ticks == trunc(Ticks) -> trunc(Ticks);
ticks(Ticks) -> Ticks.
